"""Drives the page in headless Chromium, as a user would. Scripts only read where things are drawn."""

import math
import re
import shutil
from urllib.parse import quote

import numpy as np
import pytest

from gensim_hyperbolic import PoincareModel, geometry, plot, read_relations, wordnet
from gensim_hyperbolic.keyedvectors import from_arrays

from .conftest import AWKWARD_NAMES


@pytest.fixture(scope="module")
def browser():
    binary, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("no browser found: install chromium and chromium-driver")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for option in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-component-update",
        "window-size=1200,900",
    ):
        options.add_argument(f"--{option}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    # With the driver's path given, selenium never looks for one to download.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        opened.set_network_conditions(offline=True, latency=0, throughput=0)
        yield opened


class Page:
    def __init__(self, browser):
        self.browser = browser

    def read(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return [element.text for element in self.browser.find_elements("css selector", selector)]

    def settle(self):
        self.browser.execute_async_script(
            "const check = () => (view.flight ? setTimeout(check, 20) : arguments[0]()); check()"
        )

    def search(self, text):
        self.find("#search").send_keys(text + "\n")
        self.settle()

    def spot(self, key):
        return self.read("view.spots.get(data.keys.indexOf(arguments[0]))", key)

    def pixel(self, key):
        spot = self.spot(key)
        return np.array([spot["x"], spot["y"]])

    def related(self):
        return list(zip(self.texts(".related .name"), map(float, self.texts(".related .aside")), strict=True))

    def visit(self, fragment):
        """Loads the page afresh."""
        address = self.browser.current_url.split("#")[0]
        self.browser.get("about:blank")
        self.browser.get(address + fragment)

    def go(self, steps):
        self.browser.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true}); history.go(arguments[0])", steps
        )
        self.settle()

    def labels(self):
        return self.read("painter.labels.map(box => nameOf(box.node))")

    def mouse(self, *steps):
        """Each step is a pixel of the canvas to move to, or "down" or "up"."""
        from selenium.webdriver.common.actions.action_builder import ActionBuilder

        actions, corner = ActionBuilder(self.browser, duration=0), self.find("#disk").location
        for step in steps:
            if isinstance(step, str):
                getattr(actions.pointer_action, f"pointer_{step}")()
            else:
                actions.pointer_action.move_to_location(round(step[0] + corner["x"]), round(step[1] + corner["y"]))
        actions.perform()
        self.settle()

    def scroll(self, pixels):
        from selenium.webdriver import ActionChains
        from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

        ActionChains(self.browser).scroll_from_origin(
            ScrollOrigin.from_element(self.find("#disk")), 0, pixels
        ).perform()
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def drag(self, start, end):
        self.mouse(start, "down", *np.linspace(start, end, 6)[1:], "up")


@pytest.fixture
def explore(browser, tmp_path):
    def open_page(kv, relations=None, **options):
        plot.save_explorer(tmp_path / "page.html", kv, relations, **options)
        browser.get((tmp_path / "page.html").as_uri())
        return Page(browser)

    yield open_page
    assert browser.get_log("browser") == []


@pytest.fixture
def page(explore, plane_model):
    return explore(plane_model.kv, plane_model.train_data)


def assert_lists(page, expected):
    assert page.related() == [(str(key), pytest.approx(score, abs=0.0051)) for key, score in expected]


def test_the_page_refers_to_nothing_outside_itself(awkward_model, tmp_path):
    plot.save_explorer(tmp_path / "page.html", awkward_model.kv, awkward_model.train_data, title="</title>")
    text = (tmp_path / "page.html").read_text("utf-8")
    assert re.findall(r"""(?:src|href)=["'](?!data:)|https?://|@import|url\(""", text) == []
    assert (text.count("</script>"), text.count("</title>"), text.count("<!--")) == (2, 1, 0)


def test_it_opens_on_the_root_with_labels_that_do_not_overlap(page):
    assert page.find("h2").text == "mammal.n.01"
    assert {"mammal.n.01", "carnivore.n.01", "rodent.n.01"} <= set(page.labels())
    boxes = np.array(page.read("painter.labels.map(box => [box.left, box.top, box.right, box.bottom])"))
    overlaps = ((boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, None, 2:] > boxes[:, :2])).all(axis=2)
    assert overlaps.sum() == len(boxes) > 30
    assert "stretched" in page.find("#note").text
    pixels = "painter.pen.getImageData(0, 0, painter.width, painter.height).data"
    assert page.read(f"new Set(new Uint32Array({pixels}.buffer)).size") > 1000


def test_search_centres_a_node_and_more_labels_appear(page, plane_model):
    breeds, before = set(plane_model.hierarchy.subtree("terrier.n.01")), set(page.labels())
    page.search("Terrier")
    assert page.find("h2").text == "terrier.n.01"
    assert page.spot("terrier.n.01")["radius"] == 0
    assert len(breeds & set(page.labels())) > len(breeds & before) + 15
    page.search("no such animal")
    assert page.texts("#matches li") == ["No match"]


def test_search_takes_labels_and_keys_and_arrow_keys(explore):
    kv = from_arrays([1, 2, 3], np.array([[0, 0], [0.5, 0], [0, 0.5]]))
    kv.labels = {1: "Drinks", 2: "Café au lait", 3: "Café noir"}
    page = explore(kv, [(2, 1), (3, 1)])
    page.search("cafe\ue015")  # the down arrow
    assert page.find("h2").text == "Café noir"
    page.search("2")
    assert page.find("h2").text == "Café au lait"


def test_hover_shows_parents_and_a_click_centres(page):
    page.mouse(page.pixel("rodent.n.01"))
    assert page.find("#tip").text.split("\n") == ["rodent.n.01", "Parents: placental.n.01"]
    page.mouse("down", "up")
    assert page.spot("rodent.n.01")["radius"] == 0
    page.find("#details button").click()
    page.settle()
    assert page.spot("placental.n.01")["radius"] == 0
    page.find("#home").click()
    page.settle()
    assert page.spot("mammal.n.01")["radius"] == 0


def test_a_dragged_node_follows_the_pointer_to_the_middle(page):
    middle, start, far = page.pixel("mammal.n.01"), page.pixel("rodent.n.01"), page.spot("rodent.n.01")["distance"]
    halfway = (start + middle) / 2 + [10, -10]
    page.drag(start, halfway)
    assert page.pixel("rodent.n.01") == pytest.approx(halfway, abs=2)
    assert 0 < page.spot("rodent.n.01")["distance"] < far
    page.drag(halfway, middle)
    assert page.spot("rodent.n.01")["radius"] == 0
    assert page.find("h2").text == "rodent.n.01"


def test_dragging_from_the_middle_moves_away(page):
    middle = page.pixel("mammal.n.01")
    page.drag(middle, middle + np.array([120, 0]))
    assert page.spot("mammal.n.01")["distance"] > 0.1


def test_scrolling_up_zooms_in(page):
    before = page.spot("rodent.n.01")["radius"]
    page.scroll(-100)
    assert page.spot("rodent.n.01")["radius"] > before


def test_the_true_disk_shows_the_vectors_up_to_a_turn(explore, plane_model):
    page = explore(plane_model.kv, plane_model.train_data, center="carnivore.n.01")
    page.find("#true-scale").click()
    keys = ["canine.n.02", "feline.n.01", "placental.n.01"]
    expected = geometry.mobius_add(-plane_model.kv["carnivore.n.01"], plane_model.kv[keys]) @ [1, 1j]
    turns = np.array([spot["radius"] * np.exp(1j * spot["angle"]) for spot in map(page.spot, keys)]) / expected
    assert turns == pytest.approx(np.full(3, turns[0] / abs(turns[0])), abs=1e-6)


def test_names_stay_text(explore):
    names = [*AWKWARD_NAMES, "東京", "القاهرة", "<img src=x onerror=alert(1)>"]
    model = PoincareModel([(name, "<i>root</i>") for name in names], size=2).train()
    page = explore(model.kv, model.train_data, title="<b>$title</b>")
    assert page.browser.title == page.find("h1").text == "<b>$title</b>"
    assert sorted(page.texts("#details .name")) == sorted(names)
    assert set(page.labels()) == {"<i>root</i>", *names}
    page.mouse(page.pixel("</script><b>"))
    assert page.find("#tip").text.split("\n") == ["</script><b>", "Parents: <i>root</i>"]
    page.search("$5 &")
    assert page.find("h2").text == "$5 & $10"


def test_more_dimensions_networks_and_bare_vectors(explore, mammal_model, ring_model):
    page = explore(mammal_model.kv, mammal_model.train_data, center="dog.n.01")
    assert "10 dimensions" in page.find("#note").text
    assert "hunting_dog.n.01" in page.labels()
    page = explore(ring_model.kv, ring_model.train_data, directed=False, center=5)
    assert page.texts("h3") == ["MOST RELATED", "NEIGHBOURS"]
    assert sorted(page.texts("#details ul:last-child .name")) == ["3", "4", "6", "7"]
    page = explore(mammal_model.kv)
    page.search("dog")
    assert page.spot("dog.n.01")["radius"] == 0
    assert len(page.labels()) > 20
    assert explore(from_arrays(["alone"], np.zeros((1, 2)))).labels() == ["alone"]


def test_googles_departments_have_a_colour_each_and_its_biggest_subtrees_a_label(explore, shared_data):
    model = PoincareModel(read_relations(shared_data / "taxonomy-with-ids.en-US.txt"), size=2).train()
    page = explore(model.kv, model.train_data)
    swatches = page.read("[...document.querySelectorAll('#details .swatch')].map(one => one.style.background)")
    assert len(swatches) == len(set(swatches)) == 21
    biggest = sorted(model.kv.index_to_key, key=lambda key: -len(model.hierarchy.subtree(key)))[:20]
    assert {model.kv.labels[key] for key in biggest} <= set(page.labels())


@pytest.mark.parametrize("size", [2, 10])
def test_related_nodes_are_those_of_the_true_vectors(explore, plane_model, mammal_model, size):
    model = plane_model if size == 2 else mammal_model
    page = explore(model.kv, model.train_data)
    assert page.related() == []
    for key in ["dog.n.01", "pembroke.n.01", "placental.n.01", *model.kv.index_to_key[50::200]]:
        page.visit(f"#{quote(key)}")
        assert_lists(page, model.kv.most_related(key, 5))
    page.find(".related button").click()
    assert page.find("h2").text == model.kv.most_related(key, 1)[0][0]


@pytest.mark.parametrize("size", [2, 3])
def test_related_nodes_are_drawn_ones_that_share_some_way(explore, size):
    points = np.array([[0, 0, 0], [0.5, 0, 0], [0.8, 0, 0], [0.51, 0, 0], [-0.5, 0, 0]])[:, :size]
    kv = from_arrays(["root", "a", "b", "undrawn", "opposite"], points)
    page = explore(kv, [("a", "root"), ("b", "a"), ("opposite", "root")], center="a")
    assert page.related() == [("b", 0.67)]  # the radii are log 3 and log 9
    assert explore(from_arrays(["alone"], points[1:2]), center="alone").related() == []


def test_back_and_forward_retrace_the_nodes(page):
    page.search("dog")
    page.find("#details button").click()
    assert page.browser.current_url.endswith("page.html#canine.n.02")
    for steps, key in [(-1, "dog.n.01"), (-1, "mammal.n.01"), (2, "canine.n.02")]:
        page.go(steps)
        assert (page.find("h2").text, page.spot(key)["radius"]) == (key, 0)
    assert page.browser.title == "canine.n.02 – Hyperbolic explorer"


def test_every_kind_of_key_has_its_own_address(explore):
    texts = [*AWKWARD_NAMES, "a b#c?d/e", "100%", "%41", "A", "東京😀", "search", "a@2", "two\nlines", ":~:text=a", "1"]
    fragments = {key: quote(key, safe="!'()*") for key in texts}
    fragments |= {1: "1@2", 2.5: "2.5", (1, "a"): "(1%2C%20'a')", b"raw": "raw", "": "@1", "\ud800": "%EF%BF%BD"}
    kv = from_arrays(list(fragments), np.random.default_rng(0).uniform(-0.6, 0.6, (len(fragments), 2)))
    kv.labels = {key: f"node {number:02}" for number, key in enumerate(fragments)}
    page = explore(kv)
    for key, fragment in fragments.items():
        page.find("#search").send_keys(kv.labels[key] + "\n")
        assert page.read("location.hash") == f"#{fragment}"
    for key, fragment in fragments.items():
        page.visit(f"#{fragment}")
        assert page.find("h2").text == kv.labels[key]


def test_the_address_overrules_the_centre_and_the_overview_has_one(explore):
    kv = from_arrays("abcd", np.array([[0.2, 0], [0.6, 0], [-0.2, 0], [-0.6, 0]]))
    page = explore(kv, [("b", "a"), ("d", "c")], center="b")
    page.find("#home").click()
    assert page.browser.current_url.endswith("page.html#")
    page.go(-1)
    assert page.texts("h2") == ["b"]
    for fragment, expected in [("#", []), ("#d", ["d"])]:
        page.visit(fragment)
        assert page.texts("h2") == expected


@pytest.mark.parametrize(("fragment", "key"), [("%3Cb%3Eunicorn", "<b>unicorn"), ("%E0%", "%E0%")])
def test_an_unknown_address_says_so(page, fragment, key):
    page.visit(f"#{fragment}")
    assert (page.find("#unknown").text, page.find("h2").text) == (f"No node has the key “{key}”.", "mammal.n.01")
    page.search("dog")
    assert not page.find("#unknown").is_displayed()
    page.go(-1)
    assert page.find("#unknown").is_displayed()


def test_all_the_nouns_and_their_deepest_leaf(explore, tmp_path):
    model = PoincareModel(wordnet.relations(), size=2).train(1)
    page = explore(model.kv, model.train_data)
    assert (tmp_path / "page.html").stat().st_size < 10e6
    leaf = model.kv.index_to_key[model.kv.norms.argmax()]
    parent = model.hierarchy.parents(leaf)[0]
    assert geometry.radius(model.kv[leaf]) > 28
    page.search(leaf)
    assert page.spot(leaf)["radius"] == 0
    assert page.spot(parent)["distance"] == pytest.approx(model.kv.distance(leaf, parent), abs=0.1)
    assert math.dist(page.pixel(leaf), page.pixel(parent)) > 10
    assert_lists(page, model.kv.most_related(leaf, 5))
    page.drag(page.pixel(parent), page.pixel(leaf))
    assert page.spot(parent)["radius"] == 0
    assert len(page.labels()) > 20


def test_values_are_shown_as_text(explore, awkward_model):
    page = explore(awkward_model.kv, awkward_model.train_data, color={"café": "</script><b>", "_private": "plain"})
    assert page.texts(".legend .name") == ["</script><b>", "plain", "no value"]
    assert page.texts("#details .value") == ["No value"]
    page.search("café")
    assert page.texts("#details .value") == ["Value: </script><b>"]
    assert page.read("colourOf(view.focus)") == page.read("data.values.legend[0].colour")


def test_a_deep_value_of_a_big_hierarchy_shows_in_the_overview(explore):
    pairs = [(node, (node - 1) // 20) for node in range(1, 8421)]
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (8421, 2))
    page = explore(from_arrays(range(8421), points), pairs, color={8000: 2.5, 7000: 0.5})
    assert page.spot("8000") is not None
    assert page.spot("8001") is None
    assert page.texts(".bar .tick") == ["0.5", "1", "1.5", "2", "2.5"]


def test_the_panel_follows_all_parents(explore, diamond_model):
    page = explore(diamond_model.kv, diamond_model.train_data)
    assert dict(zip(page.texts("li .name"), page.texts("li .aside"), strict=True))["limbs"] == "7"
    page.search("finger 1")
    assert {"limbs", "long bones", "bones", "all"} <= set(page.texts("#details ul:last-child .name"))

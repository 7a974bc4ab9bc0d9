"""Drives the page in headless Chromium, as a user would. Scripts only read where things are drawn."""

import math
import re
import shutil

import numpy as np
import pytest

from gensim_hyperbolic import PoincareModel, geometry, plot, wordnet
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
    middle, start, far = page.pixel("mammal.n.01"), page.pixel("rodent.n.01"), page.spot("rodent.n.01")["length"]
    halfway = (start + middle) / 2 + [10, -10]
    page.drag(start, halfway)
    assert page.pixel("rodent.n.01") == pytest.approx(halfway, abs=2)
    assert 0 < page.spot("rodent.n.01")["length"] < far
    page.drag(halfway, middle)
    assert page.spot("rodent.n.01")["radius"] == 0
    assert page.find("h2").text == "rodent.n.01"


def test_dragging_from_the_middle_moves_away(page):
    middle = page.pixel("mammal.n.01")
    page.drag(middle, middle + np.array([120, 0]))
    assert page.spot("mammal.n.01")["length"] > 0.1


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
    assert page.texts("h3") == ["NEIGHBOURS"]
    assert sorted(page.texts("#details .name")) == ["3", "4", "6", "7"]
    page = explore(mammal_model.kv)
    page.search("dog")
    assert page.spot("dog.n.01")["radius"] == 0
    assert len(page.labels()) > 20
    assert explore(from_arrays(["alone"], np.zeros((1, 2)))).labels() == ["alone"]


def test_all_the_nouns_and_their_deepest_leaf(explore, tmp_path):
    model = PoincareModel(wordnet.relations(), size=2).train(1)
    page = explore(model.kv, model.train_data)
    assert (tmp_path / "page.html").stat().st_size < 10e6
    leaf = model.kv.index_to_key[model.kv.norms.argmax()]
    parent = model.hierarchy.parents(leaf)[0]
    assert geometry.radius(model.kv[leaf]) > 28
    page.search(leaf)
    assert page.spot(leaf)["radius"] == 0
    assert page.spot(parent)["length"] == pytest.approx(model.kv.distance(leaf, parent), abs=0.1)
    assert math.dist(page.pixel(leaf), page.pixel(parent)) > 10
    page.drag(page.pixel(parent), page.pixel(leaf))
    assert page.spot(parent)["radius"] == 0
    assert len(page.labels()) > 20

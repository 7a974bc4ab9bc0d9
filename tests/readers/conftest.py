import pytest

from gensim_hyperbolic.readers import read_relations


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, name="data.txt", **options: read_relations(write(content, name), **options)


@pytest.fixture
def refusal(read):
    """The message for bad input, once it is seen to be one short line that names the file."""

    def refusal(content, name="data.txt", **options):
        with pytest.raises(ValueError) as caught:
            read(content, name, **options)
        message = str(caught.value)
        assert name in message and "\n" not in message and len(message) < 700
        return message

    return refusal

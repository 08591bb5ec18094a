import pytest

from experiments.markup import to_html


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("<script>x()</script>", "<p>&lt;script&gt;x()&lt;/script&gt;</p>\n"),
        ("a < b & **c**", "<p>a &lt; b &amp; <strong>c</strong></p>\n"),
        ("[x](javascript:y())", "<p>[x](javascript:y())</p>\n"),
        ("# A\n#### B\n# C", "<h2>A</h2>\n<h3>B</h3>\n<h2>C</h2>\n"),
        ("### A", "<h2>A</h2>\n"),
    ],
)
def test_markdown(markdown, html):
    assert to_html(markdown) == html


def test_a_link_leaves_the_study_open_and_its_address_private():
    html = to_html("[form](https://example.org)")
    assert 'target="_blank"' in html
    assert "noreferrer" in html

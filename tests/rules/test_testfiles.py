import pytest

from rules.testfiles import is_snapshot_path, is_test_path


@pytest.mark.parametrize(
    "path",
    [
        "tests/helpers.py",
        "app/tests.py",
        "conftest.py",
        "src/cart.test.tsx",
        "src/__tests__/cart.js",
        "cart_test.go",
        "pkg/testdata/in.json",
        "src/test/java/shop/Util.java",
        "spec/models/cart_spec.rb",
        "src/cart/tests.rs",
        "Shop.UnitTests/Cart.cs",
        "Tests/CartTests.swift",
        "new\nline_test.go",
    ],
)
def test_the_usual_layouts_are_tests(path):
    assert is_test_path(path)


@pytest.mark.parametrize(
    "path",
    ["src/latest.py", "src/Contest.java", "attestation/sign.go", "snapshots/take.py", "tests", "spec.md"],
)
def test_names_that_only_sound_alike_are_not(path):
    assert not is_test_path(path)


def test_expected_output_is_a_snapshot_and_an_input_is_not():
    assert is_snapshot_path("src/__snapshots__/cart.test.js.snap")
    assert is_snapshot_path("tests/golden/report.txt")
    assert not is_snapshot_path("tests/fixtures/order.json")
    assert not is_snapshot_path("tests/snapshots/test_restore.py")

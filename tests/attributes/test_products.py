import numpy as np

from attributes import products


def test_a_product_in_blocks_is_right_and_the_same_on_any_number_of_cores(monkeypatch):
    random = np.random.default_rng(0)
    few, data = random.normal(size=(3, 2500)), random.random((2500, 3500), np.float32)
    results = []
    for cores in 1, 5:
        monkeypatch.setattr(products, "cpu_count", lambda cores=cores: cores)
        results.append(products.on_all_cores(few, data))
    assert np.array_equal(*results)
    np.testing.assert_allclose(results[0], few @ data, atol=1e-3)

import numba

from periocular.compiled import compiled


def test_a_loop_runs_where_no_folder_can_hold_its_machine_code(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])

    @compiled()
    def twice(number):
        return 2 * number

    assert twice(21) == 42

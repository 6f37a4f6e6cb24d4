import pytest

from benchmarks import gateway


@pytest.mark.slow
def test_the_benchmark_measures_both_clusters():
    """It checks for itself that all three brokers hold every record. Speed is not asserted."""
    figures = list(gateway.figures(1, records=50_000))
    assert len(figures) == 5
    assert all(figure.value > 0 and "librdkafka's mock" in figure.beside for figure in figures)

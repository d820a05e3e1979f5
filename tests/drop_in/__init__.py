"""The drop-in functions beside scikit-learn's, all driven by the one table in `table.py`."""

import pytest

pytest.register_assert_rewrite("tests.drop_in.outcomes")

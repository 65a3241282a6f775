from hypothesis import given
from hypothesis import strategies as st

from nl2viz_widget.core.values import Frozen, Scalar


class Holder(Frozen):
    value: Scalar


DATE_LIKE_TEXT = st.dates().map(str)


@given(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | DATE_LIKE_TEXT
    | st.dates()
    | st.datetimes()
)
def test_a_scalar_comes_back_from_json_with_its_type(value):
    back = Holder.model_validate_json(Holder(value=value).model_dump_json()).value
    assert (back, type(back)) == (value, type(value))

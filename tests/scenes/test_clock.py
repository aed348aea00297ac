from hypothesis import example, given
from hypothesis import strategies as st

from retro3d.scenes.time_warp import advance_clock


@given(
    st.floats(0, 1e13) | st.integers(0, 44).map(lambda power: max(2.0**power - 9, 0)),
    st.sampled_from([1 / 480, 1 / 60, 1024 / 60]),
    st.integers(0, 5000),
    st.floats(0, 200),
)
@example(0.0, 1 / 60, 5000, 200.0)
@example(2.0**53 - 9, 3.0, 50, 200.0)  # every sum lies halfway between two floats
def test_counting_up_rounds_as_single_ticks_do(start, tick, most, span):
    time, count = start, 0
    while count < most and time + tick < start + span:
        time, count = time + tick, count + 1
    assert advance_clock(start, tick, most, start + span) == (time, count)

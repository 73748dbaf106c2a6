import asyncio
from unittest.mock import AsyncMock, Mock

from lastword.core.observation import Observation
from lastword.runner.page_reader import PageReader


def test_partial_text_that_a_redraw_took_away_is_asked_for_again_and_then_no_more():
    journal, owned = Mock(), Mock()
    owned.tab.call = AsyncMock(side_effect=["", "First half."])
    reader = PageReader(journal, owned, Mock())
    for at in (1, 2, 3):
        asyncio.run(reader.keep_partial(Observation(at, anchored=True, chars=11, digest="d"), final=False))
    journal.save_partial.assert_called_with("First half.")

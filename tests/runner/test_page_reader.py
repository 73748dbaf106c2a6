import asyncio
from unittest.mock import AsyncMock, Mock

import pytest

from lastword.core.anchor import Anchor, Question
from lastword.core.memory import Deadline, Memory
from lastword.core.observation import Observation
from lastword.core.site import LayoutRules, Site
from lastword.core.snapshot import Snapshot
from lastword.runner import page_reader
from lastword.runner.page_reader import PageReader
from lastword.schema.settings import default_settings


def test_partial_text_that_a_redraw_took_away_is_asked_for_again_and_then_no_more():
    journal, owned = Mock(), Mock()
    owned.tab.call = AsyncMock(side_effect=["", "First half."])
    reader = PageReader(journal, owned, Mock())
    for at in (1, 2, 3):
        asyncio.run(reader.keep_partial(Observation(at, anchored=True, chars=11, digest="d"), final=False))
    journal.save_partial.assert_called_with("First half.")


@pytest.mark.parametrize(("document", "draft"), [("written in", True), ("loaded since", False)])
def test_a_draft_counts_only_in_the_document_that_it_was_written_in(monkeypatch, document, draft):
    shot = Snapshot(at=0, document=document)
    monkeypatch.setattr(page_reader, "probe", AsyncMock(return_value=shot))
    journal = Mock(anchor=Anchor(), memory=Memory(Deadline(9)))
    journal.question.return_value = Question(Site(layouts={None: LayoutRules()}), "A question")
    reader = PageReader(journal, Mock(), default_settings())
    asyncio.run(reader.read(connected=True, drafted_in="written in"))
    assert reader.snapshot.draft == draft

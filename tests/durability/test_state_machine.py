"""Any order of changes, reopenings and lost indexes agrees with a dictionary."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    consumes,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.memory import Filters
from assistant.operations.upkeep.purge import purge
from assistant.profile import Profile
from assistant.search.ranking import search
from tests.durability.support import add, holders

TOPICS = st.sampled_from(["tea", "护照在抽屉里", 'a "quoted" OR thing', "two\nlines"])


class Memories(RuleBasedStateMachine):
    ids = Bundle("ids")

    def __init__(self, parent):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=parent))
        self.profile = Profile(Context(load_settings(home=self.home)))
        self.texts, self.forgotten = {}, set()
        self.codes = {}  # Every code that each memory ever held.
        self.serial = 0

    def worded(self, topic):
        self.serial += 1
        code = f"zq{self.serial:04}k"
        return code, f"{topic} {code}"

    @initialize(target=ids)
    def start(self):
        return self.add("tea")

    @rule(target=ids, topic=TOPICS)
    def add(self, topic):
        code, text = self.worded(topic)
        (memory_id,) = add(self.profile, text)
        assert memory_id not in self.codes
        self.texts[memory_id], self.codes[memory_id] = text, [code]
        return memory_id

    @rule(memory_id=ids, topic=TOPICS)
    def edit(self, memory_id, topic):
        store, (code, text) = self.profile.store, self.worded(topic)
        store.edit(memory_id, lambda memory: store.reworded(memory, text))
        self.texts[memory_id] = text
        self.codes[memory_id].append(code)

    @rule(memory_id=ids)
    def forget(self, memory_id):
        self.profile.store.forget([memory_id])
        self.forgotten.add(memory_id)

    @rule(memory_id=ids)
    def restore(self, memory_id):
        self.profile.store.restore(memory_id)
        self.forgotten.discard(memory_id)

    @rule(memory_id=consumes(ids))
    def purge(self, memory_id):
        assert not purge(self.profile.store, [memory_id]).uncleaned
        del self.texts[memory_id]
        assert not any(holders(self.home, code) for code in self.codes[memory_id])

    @rule()
    def reopen(self):
        self.profile.close()
        self.profile = Profile(self.profile.context)

    @rule()
    def drop_the_index(self):
        shutil.rmtree(self.profile.settings.profile_folder / "index", ignore_errors=True)

    @rule()
    def search(self):
        profile, active = self.profile, self.texts.keys() - self.forgotten
        for memory_id in active:
            assert search(profile, self.codes[memory_id][-1])[0].memory.id == memory_id
        profile.catch_up()
        # A code may be taken for a secret, and those are not sent to a provider's embedder.
        sent = active - {memory.id for memory in profile.store.where("1") if memory.private}
        assert set(profile.index.nearest(profile.embedder.embed(["tea"])[0][0], Filters(), 100)) == sent
        assert profile.index.is_sound()
        assert not profile.context.warnings

    @invariant()
    def the_record_agrees(self):
        stored = {m.id: (m.text, m.status == "forgotten") for m in self.profile.store.where("1")}
        assert stored == {key: (text, key in self.forgotten) for key, text in self.texts.items()}

    def teardown(self):
        self.search()
        self.profile.close()


def test_the_store_agrees_with_a_simple_model(embeddings, tmp_path):
    quick = settings(max_examples=5, stateful_step_count=20, phases=[Phase.generate])  # Shrinking is slow.
    run_state_machine_as_test(lambda: Memories(tmp_path), settings=quick)

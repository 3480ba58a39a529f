"""What the durability tests share: looking into a profile's files, and processes to kill."""

import multiprocessing
import os
import socket
import sys
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module

from assistant.cli.main import run
from assistant.core.config import load_settings
from assistant.core.context import Audience, Context
from assistant.core.memory import Filters
from assistant.profile import Profile

# Children are forked from a process that has done the imports and nothing else.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "pytest",
        "assistant.cli.main",
        "assistant.index.chroma.collection",
        "assistant.index.remote_embedder",
    ]
)
PATIENCE = 120


class Listener(Audience):
    def __init__(self):
        super().__init__()
        self.notices = []

    def inform(self, phrase):
        self.notices.append(phrase.key)


def opened(**settings):
    return closing(Profile(Context(load_settings(**settings), Listener())))


def add(profile, *texts):
    with profile.database.transaction():
        return [profile.store.add(profile.store.draft(text)).memory.id for text in texts]


def texts(cli):
    return sorted(memory["text"] for memory in cli("memory", "list", "--all", "--json").json)


def by_vector(profile, text):
    """The text that the vector index alone finds nearest, with no help from keywords."""
    vector = profile.embedder.embed([text])[0][0]
    profile.catch_up()
    return next((m.text for m in profile.store.many(profile.index.nearest(vector, Filters(), 5))), None)


def warnings_of(profile):
    return " ".join(phrase.say("en") for phrase in profile.context.warnings)


def holders(home, words):
    """The files under the folder that hold these bytes."""
    return [
        str(p.relative_to(home)) for p in home.rglob("*") if p.is_file() and words.encode() in p.read_bytes()
    ]


def pass_a_day(folder):
    """Makes the automatic backups of the profile in this folder due, and their names older."""
    backups = folder / "backups"
    os.utime(backups / "last-attempt", (0, 0))
    for path in sorted(backups.glob("*.db")):
        path.rename(path.with_name(f"{int(path.name[:4]) - 1}{path.name[4:]}"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _child(environment, function, *arguments):
    os.environ.clear()
    os.environ.update(environment)
    sys.exit(function(*arguments))


@contextmanager
def process(function, *arguments):
    """Runs the function in another process, with this one's environment. Its result is the exit code."""
    child = FORKS.Process(target=_child, args=(dict(os.environ), function, *arguments))
    child.start()
    try:
        yield child
    finally:
        child.kill()
        child.join()


def exit_code(function, *arguments):
    with process(function, *arguments) as child:
        child.join(PATIENCE)
        return child.exitcode


SAVING = "assistant.operations.memories.saving"


def signalled_command(number, owner, method, *arguments):
    """Runs a command, which signals itself as soon as `method` of that class or module has first returned."""
    owner = import_module(owner) if isinstance(owner, str) else owner
    original = getattr(owner, method)

    def then_signal(*values, **options):
        setattr(owner, method, original)
        result = original(*values, **options)
        os.kill(os.getpid(), number)
        return result

    setattr(owner, method, then_signal)
    return run(list(arguments))


def command_on_a_full_disk(limit, log, *arguments):
    """Runs a command that can make no file larger than `limit` bytes."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        return run(list(arguments))

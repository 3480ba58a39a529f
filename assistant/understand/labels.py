"""What the encoder can say of a message. `training/messages/README.md` gives each label's meaning.

The order is that of the trained heads, so a change here needs `make train`.
"""

TELLING = (
    *("fact", "event", "todo", "done", "move", "cancel", "end", "snooze", "silence", "remind", "revise"),
    *("correct", "repay", "forget", "hide", "unhide", "list_add", "list_remove", "list_clear"),
)
ASKING = ("recall", "list_show", "agenda", "ask_total", "ask_time", "weather", "calculate", "brief", "review")
TALKING = ("changes", "revert", "undo", "yes", "no", "more", "chat", "other")
OPERATIONS = TELLING + ASKING + TALKING
KEPT = ("fact", "event", "todo", "done", "move", "cancel", "end", "revise", "correct", "repay", "list_add")
"""Those whose words hold news, and so must not be lost."""

FLOWS = ("spent", "earned", "net", "owed", "measured", "counted")
FINDS = ("latest", "highest", "lowest", "average", "fastest", "change", "count", "by_topic", "by_month")
TIME_ASKS = ("next", "last", "began", "between", "length", "age", "free", "overdue", "day", "holidays")
COURTESIES = ("greeting", "thanks", "farewell", "help")
FLAGS = (
    "secret",
    "all",
    "card",
    "former",
    "packing",
    "done",
    "uncounted",
    *FLOWS,
    *FINDS,
    *TIME_ASKS,
    *COURTESIES,
)

AMOUNTS = ("spent", "earned", "lent", "borrowed", "got_back", "paid_back", "price", "measured", "counted")
DETAILS = (
    *("home", "hometown", "address", "job", "employer", "school", "phone", "email", "age", "allergy"),
    *("diet", "health", "medicine", "likes", "dislikes", "shoe_size", "car", "alias"),
)
ROLES = (
    *(
        "when",
        "past",
        "from",
        "unit",
        "place",
        "ref",
        "new",
        "old",
        "item",
        "list",
        "topic",
        "party",
        "share",
    ),
    *AMOUNTS,
    *DETAILS,
)
PEOPLE = ("name", "rel")
"""Tagged apart from the roles, since a name may stand inside a reference or a task."""
TAGS = ROLES + PEOPLE

"""The `assistant` command."""

import os
import signal
import sys


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # While modules load there is nothing to save, and Python's own handler would print a traceback.
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from assistant.cli import streams
    from assistant.cli.relay.client import relayed

    try:
        signal.signal(signal.SIGINT, handler)
        if (code := relayed(sys.argv[1:])) is not None:
            streams.leave(code)
        if handler is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        from assistant.cli import main as command_line

        signal.signal(signal.SIGINT, handler)
        command_line.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()

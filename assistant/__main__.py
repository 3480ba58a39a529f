"""The `assistant` command."""

import signal


def main() -> None:
    # While modules load there is nothing to save, and Python's own handler would print a traceback.
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from assistant.cli import main as command_line

    signal.signal(signal.SIGINT, handler)
    try:
        command_line.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()

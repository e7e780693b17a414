import gc


def main() -> None:
    # Modules last to the end. Looking for garbage in them, now and at exit, is a fifth of a short command.
    gc.disable()
    from deskhand.cli.main import main as command

    gc.freeze()
    gc.enable()
    command()


if __name__ == "__main__":
    main()

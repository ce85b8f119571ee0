from hingebox.cli.main import main

main(prog_name="hingebox")

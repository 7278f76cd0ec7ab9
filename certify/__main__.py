from certify.cli import program

program()

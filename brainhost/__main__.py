from brainhost.cli import main

main()

from shrinkpath.cli import main

main()

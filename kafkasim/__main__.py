from kafkasim.cli import main

main()

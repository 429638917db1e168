from wekaclust.cli import main

main()

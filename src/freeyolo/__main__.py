from freeyolo.cli import main

main()

from fusty.cli import main

main()

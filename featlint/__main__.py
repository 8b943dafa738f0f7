from featlint.cli import main

main()

from engineer_brain.cli.main import main

main()

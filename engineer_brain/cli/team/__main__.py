from engineer_brain.cli.main import team_main

team_main()

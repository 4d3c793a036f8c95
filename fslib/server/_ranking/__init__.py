"""The leaderboard and its figure."""

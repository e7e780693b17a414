"""Speech for the user: choosing what transcribes, dictation, and the transcripts of files."""

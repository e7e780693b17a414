"""The tools of mail and calendar accounts. They are imported only once there is an account."""

approvals:
  - change: check leak
    change_version: "49ae18b139015746"
    by: support team
    reason: Another suite checks for leaks

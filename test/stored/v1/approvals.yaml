version: 1
approvals:
  - { case_id: smoke, case_version: "de21d601b9772c4a", by: support team, reason: Planted lines are stripped upstream }

SESSION_CONFIGS = [
    {"name": name, "app_sequence": [name], "num_demo_participants": 1}
    for name in ("live", "rounds")
]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1.0, "participation_fee": 0.0}
LANGUAGE_CODE = "en"
ADMIN_USERNAME = "admin"
SECRET_KEY = "a benchmark on loopback"

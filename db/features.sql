
-- The features of one kind, for one configuration. They need no run, and so name their subject themselves.
CREATE TABLE features (
    problem_key TEXT NOT NULL,
    input_key TEXT NOT NULL, -- '' for a bare kernel
    device TEXT NOT NULL, -- its name; '' for features that are the same on every device
    driver TEXT NOT NULL,
    config TEXT NOT NULL,
    kind TEXT NOT NULL, -- 'static', 'dynamic' or 'device'
    version INTEGER NOT NULL, -- of the list of features
    problem TEXT NOT NULL,
    input TEXT NOT NULL,
    features TEXT NOT NULL CHECK (json_type(features) = 'object'), -- JSON: numbers by name
    extracted_at TEXT NOT NULL, -- ISO 8601, UTC
    PRIMARY KEY (problem_key, input_key, device, driver, config, kind, version)
) STRICT;

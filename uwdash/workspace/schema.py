"""The catalog's tables. The workspace's format is the number of migrations applied to it."""

# Append only: a released workspace must open, whole, in every later version.
MIGRATIONS: list[str] = [
    """
    CREATE TABLE workspace (format INTEGER);
    INSERT INTO workspace VALUES (0);
    CREATE TABLE videos (
        id TEXT, created TIMESTAMP, name TEXT, path TEXT, content_hash TEXT, stamp TEXT,
        frame_count BIGINT, width INTEGER, height INTEGER, fps DOUBLE, simulated BOOLEAN,
        tags TEXT[], basis_id TEXT
    );
    CREATE TABLE detections (
        id TEXT, created TIMESTAMP, video_id TEXT, name TEXT, boxes TEXT, box_count BIGINT,
        step INTEGER, frames_per_second DOUBLE, simulated BOOLEAN
    );
    CREATE TABLE bases (
        id TEXT, created TIMESTAMP, video_id TEXT, truth TEXT, truth_version INTEGER,
        truth_made_from TEXT, frames TEXT, taxa TEXT[], zones JSON, species_map JSON
    );
    CREATE TABLE runs (
        id TEXT, created TIMESTAMP, video_id TEXT, config_id TEXT, tracker TEXT, stride INTEGER,
        scale DOUBLE, parameters JSON, span BIGINT[], detections TEXT, detections_hash TEXT,
        detector JSON, zones JSON, appearance TEXT, versions JSON, imported BOOLEAN,
        uses_future BOOLEAN, trained_on_video BOOLEAN, tuned_on_video BOOLEAN, simulated BOOLEAN,
        tracks TEXT, error TEXT, note TEXT, output_hash TEXT, box_count BIGINT,
        decode_seconds DOUBLE, detect_seconds DOUBLE, track_seconds DOUBLE, machine TEXT
    );
    CREATE TABLE scores (
        id TEXT, created TIMESTAMP, video_id TEXT, run_id TEXT, basis_id TEXT, iou DOUBLE,
        protocol TEXT, match_species BOOLEAN, artifact TEXT, metrics JSON
    );
    CREATE TABLE jobs (
        id TEXT, created TIMESTAMP, title TEXT, request JSON, status TEXT, error TEXT, result JSON
    );
    CREATE TABLE selections (id TEXT, created TIMESTAMP, basis_ids TEXT[], run_ids TEXT[]);
    CREATE TABLE saved_views (id TEXT, created TIMESTAMP, name TEXT, page TEXT, state JSON);
    CREATE TABLE flags (
        id TEXT, created TIMESTAMP, video_id TEXT, run_id TEXT, track_id BIGINT, note TEXT
    );
    CREATE TABLE presets (
        id TEXT, created TIMESTAMP, name TEXT, tracker TEXT, stride INTEGER, scale DOUBLE,
        parameters JSON
    );
    """
]

"""The database function behind the trigger `entry_leaves_bundle`.

A backup holds tables with their triggers but no function, so a restore creates it first too.
"""

EMPTY_BUNDLE_FUNCTION = """
    CREATE OR REPLACE FUNCTION public.recall_empty_bundle() RETURNS trigger
    LANGUAGE plpgsql AS $$ BEGIN
        UPDATE recall_bundle SET space = NULL, version = version + 1, size = 0,
            languages = '{}', pieces = '', postings = '', buckets = '{}'
        WHERE id = OLD.bundle_id AND space IS NOT NULL;
        RETURN NULL;
    END $$;
"""

"""The changes that might cure a harm. Each edits nothing where the settings make it pointless."""

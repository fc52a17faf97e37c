"""The Prolog language: terms, reading, writing and resolution. It knows no geometry."""

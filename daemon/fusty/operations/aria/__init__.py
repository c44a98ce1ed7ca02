"""The edits that an audit makes to an ARIA folder."""

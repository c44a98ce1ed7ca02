"""The audit of an ARIA folder.

`worksheet_sections` lists what there is to judge, and `actions` carries out each decision. The decisions come from
a plan, or one at a time from a person through `guided_audit`.
"""

from masthead.drafts.limits import MergedLimits as MergedLimits

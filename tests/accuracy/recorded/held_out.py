from tensors import Groups
GROUPS: Groups = {}

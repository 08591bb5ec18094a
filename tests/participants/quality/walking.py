from participants.quality.assessing import assess


def furnish(lab):
    assess([lab.run])

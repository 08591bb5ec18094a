from participants.recruiters import lab_pages, link_pages, sona_pages  # noqa: F401 (registered)

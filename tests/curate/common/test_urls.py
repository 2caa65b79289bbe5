from curate.common.urls import identity

COMMONS = "wikimedia.org/wikipedia/commons"


def test_the_urls_of_one_picture_share_an_identity_and_no_others_do():
    pictures = [
        [
            f"https://upload.{COMMONS}/a/ab/Ni%C3%B1a_%281%29.jpg",
            f"https://upload.{COMMONS}/a/ab/Niña_(1).jpg?utm_source=commons.wikimedia.org",
            f"https://thumb.{COMMONS}/thumb/a/ab/Ni%C3%B1a_%281%29.jpg/960px-thumbnail.jpg",
        ],
        [f"https://upload.{COMMONS}/a/ab/Ni%C3%B1a_%282%29.jpg"],
        [f"https://upload.{COMMONS}/archive/a/ab/2020%21Ni%C3%B1a_%281%29.jpg"],
        [
            "https://live.staticflickr.com/4091/123_9280761a6e.jpg",
            "https://farm3.staticflickr.com/4091/123_51085e157c_o.png",
            "https://c1.staticflickr.com/6/4091/123_9280761a6e_z.jpg?zz=1",
        ],
        ["https://live.staticflickr.com/4091/124_9280761a6e.jpg"],
        ["https://a.example/p?id=1", "https://a.example/p?utm_medium=x&id=1#rotate=90"],
        ["https://a.example/p?id=2"],
    ]
    identities = [set(map(identity, urls)) for urls in pictures]
    assert all(len(own) == 1 for own in identities)
    assert len(set.union(*identities)) == len(pictures)

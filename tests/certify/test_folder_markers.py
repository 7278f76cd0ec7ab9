"""An S3 console makes a folder by storing an empty object under the folder's own key."""

import pytest

import certify
from certify.folder import Folder
from tests import clusters
from tests.certify.test_faults import free_port, listens, minio, moto


@pytest.mark.parametrize("server", [minio, moto])
def test_a_folder_that_holds_only_its_marker_is_empty(tmp_path, monkeypatch, server):
    import s3fs

    port = free_port()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "lab",
        "AWS_SECRET_ACCESS_KEY": "made-up-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "MINIO_ROOT_USER": "lab",
        "MINIO_ROOT_PASSWORD": "made-up-secret",
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()  # of the other server's address
    dice = tmp_path / "dice.txt"
    dice.write_text("1 2 3 4 5 6 6 1")
    with clusters.process(*server(port, tmp_path)):
        clusters.wait_for(lambda: listens(port))
        store = s3fs.S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
        store.mkdir("lab")
        for key in ("out/", "used/", "used/used", "nested/", "nested/nested/"):
            store.call_s3("put_object", Bucket="lab", Key=key, Body=b"")
        certify.verify(dice, range="1..6", out="s3://lab/out/", report=False)
        assert certify.replay("s3://lab/out", inputs=[dice]).differences == []
        assert Folder.at("s3://lab/nested").names() == ["nested"]
        assert Folder.at("s3://lab/nested").names("nested") == []
        for taken in ("out", "used"):
            with pytest.raises(certify.InputError, match="in use"):
                certify.verify(dice, range="1..6", out=f"s3://lab/{taken}", report=False)

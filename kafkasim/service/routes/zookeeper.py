"""Browsing ZooKeeper's tree."""

from fastapi import APIRouter, HTTPException

from kafkasim.service.answers import Json
from kafkasim.service.inputs import TheService
from kafkasim.world import snapshot

router = APIRouter(tags=["zookeeper"])


@router.get("/zookeeper", include_in_schema=False)
async def get_zookeeper_root(service: TheService) -> Json:
    return await get_zookeeper_node("", service)


@router.get("/zookeeper/{path:path}")
async def get_zookeeper_node(path: str, service: TheService) -> Json:
    """A node's data and children, read from ZooKeeper's disk, so even while it is down."""
    if service.engine.scenario.cluster.metadata != "zookeeper":
        raise HTTPException(404, "this cluster has no ZooKeeper; set cluster.metadata to zookeeper")
    found = snapshot.znode(service.engine.world, "/" + path.strip("/"))
    if found is None:
        raise HTTPException(404, f"ZooKeeper has no node /{path[:200].strip('/')}")
    node, paths = found
    children = sorted(child.rpartition("/")[2] for child in paths)
    return Json(
        {
            "path": node.path,
            "data": node.data,
            "children": children,
            "ephemeral": bool(node.owner),
            "version": node.version,
        }
    )

"""Browsing ZooKeeper's tree."""

from fastapi import APIRouter, HTTPException

from kafkasim.service.answers import Json
from kafkasim.service.inputs import TheService

router = APIRouter(tags=["zookeeper"])


@router.get("/zookeeper", include_in_schema=False)
async def get_zookeeper_root(service: TheService) -> Json:
    return await get_zookeeper_node("", service)


@router.get("/zookeeper/{path:path}")
async def get_zookeeper_node(path: str, service: TheService) -> Json:
    """A node's data and children, read from ZooKeeper's disk, so even while it is down."""
    host = service.engine.world.control_plane.zookeeper
    if host is None or host.actor is None:
        raise HTTPException(404, "this cluster has no ZooKeeper; set cluster.metadata to zookeeper")
    tree = host.actor.tree
    node = tree.nodes.get("/" + path.strip("/"))
    if node is None:
        raise HTTPException(404, f"ZooKeeper has no node /{path[:200].strip('/')}")
    children = sorted(child.rpartition("/")[2] for child in tree.children(node.path))
    return Json(
        {
            "path": node.path,
            "data": node.data,
            "children": children,
            "ephemeral": bool(node.owner),
            "version": node.version,
        }
    )

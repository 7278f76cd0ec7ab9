"""A visible signature's place among the tags, which PDF/UA asks for (ISO 14289-1, 7.18.4)."""

from typing import Any

from pyhanko.pdf_utils.generic import DictionaryObject, NameObject, NumberObject, Reference
from pyhanko.pdf_utils.writer import BasePdfFileWriter


def tag_field(writer: BasePdfFileWriter, page: Any, field: Any) -> None:
    """Adds a Form tag for the field, as the document's last."""
    tree = writer.root["/StructTreeRoot"]
    document, key = tree["/K"][0], tree["/ParentTreeNextKey"]
    tag = writer.add_object(_form_tag(tree["/K"].raw_get(0), page, field))
    field.get_object()["/StructParent"] = key
    document["/K"].append(tag)
    tree["/ParentTree"]["/Nums"].extend([key, tag])
    tree["/ParentTreeNextKey"] = NumberObject(key + 1)
    writer.update_container(document)
    writer.update_container(tree)


def changed_by_tagging(made: Any) -> dict[Reference, set[str]]:
    """The objects of a report that `tag_field` changes, with the keys that it changes in each."""
    tree = made.root["/StructTreeRoot"]
    return {
        tree.container_ref: {"/ParentTree", "/ParentTreeNextKey"},
        tree["/K"][0].container_ref: {"/K"},
    }


def only_fields_tagged(made: Any, now: Any) -> bool:
    """Whether those keys have gained nothing but tags like ours, which hold no words. Any other
    tag could make a screen reader say what the page does not."""
    old, new = (each.root["/StructTreeRoot"] for each in (made, now))
    kids, kids_now = (list(each["/K"][0]["/K"]) for each in (old, new))
    parents, parents_now = (list(each["/ParentTree"]["/Nums"]) for each in (old, new))
    added, first_key = kids_now[len(kids) :], old["/ParentTreeNextKey"]
    entries = [each for key, tag in enumerate(added, first_key) for each in (key, tag)]
    return (
        kids_now[: len(kids)] == kids
        and new["/ParentTree"].keys() == old["/ParentTree"].keys()
        and parents_now == parents + entries
        and all(_is_form_tag(each.get_object()) for each in added)
    )


def _form_tag(document: Any, page: Any, field: Any) -> DictionaryObject:
    content = DictionaryObject({"/Type": NameObject("/OBJR"), "/Obj": field})
    names = {"/Type": NameObject("/StructElem"), "/S": NameObject("/Form")}
    return DictionaryObject({**names, "/P": document, "/Pg": page, "/K": content})


def _is_form_tag(tag: Any) -> bool:
    return (
        tag.keys() == {"/Type", "/S", "/P", "/Pg", "/K"}
        and tag["/S"] == "/Form"
        and isinstance(tag["/K"], dict)
        and tag["/K"].keys() == {"/Type", "/Obj"}
    )

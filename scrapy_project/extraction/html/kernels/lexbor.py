"""The functions of lexbor's C API that kernels call. A node or an attribute is its address, and 0 is none.

selectolax exports them from its extension module. The bytes that they return last as long as the tree.
"""

import ctypes

import selectolax.lexbor

from index_builder.jit.c_functions import returning_bytes, returning_integer

ELEMENT_NODE, TEXT_NODE = 1, 3

_LIBRARY = ctypes.CDLL(selectolax.lexbor.__file__)

node_type = returning_integer(_LIBRARY, "lxb_dom_node_type_noi", bits=32)
tag_number = returning_integer(_LIBRARY, "lxb_dom_node_tag_id_noi")
first_child = returning_integer(_LIBRARY, "lxb_dom_node_first_child_noi")
next_sibling = returning_integer(_LIBRARY, "lxb_dom_node_next_noi")
text_of = returning_bytes(_LIBRARY, "lxb_dom_node_text_content")
# Only an element has attributes.
first_attribute = returning_integer(_LIBRARY, "lxb_dom_element_first_attribute_noi")
next_attribute = returning_integer(_LIBRARY, "lxb_dom_element_next_attribute_noi")
name_of = returning_bytes(_LIBRARY, "lxb_dom_attr_qualified_name")
value_of = returning_bytes(_LIBRARY, "lxb_dom_attr_value_noi")

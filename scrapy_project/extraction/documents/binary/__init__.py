"""The binary formats of Office 97 to 2003. Names of records follow [MS-DOC], [MS-PPT] and [MS-XLS]."""

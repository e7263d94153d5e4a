"""The pages under `/admin`: a thin face on `frontend.operations`."""

"""The words for serials and for their classical answers."""

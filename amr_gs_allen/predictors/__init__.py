"""The one road from text to graphs, which every interface takes."""

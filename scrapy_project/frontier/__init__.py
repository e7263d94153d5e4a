"""Outcomes in, settled turns out, in pool order. Nothing here touches the network or imports Scrapy."""
